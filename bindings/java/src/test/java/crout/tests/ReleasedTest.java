package crout.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import crout.Crout;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every released class and member remains, with its parameters. The main method prints the list for a new release. */
class ReleasedTest {
    private static void describe(Class<?> type, Set<String> lines) {
        lines.add(type + " extends " + type.getSuperclass());
        Stream.of(type.getInterfaces()).forEach(each -> lines.add(type.getName() + " implements " + each.getName()));
        Stream.of(type.getConstructors()).map(Constructor::toGenericString).forEach(lines::add);
        Stream.of(type.getFields()).map(Field::toGenericString).forEach(lines::add);
        Stream.of(type.getMethods())
            .map(Method::toGenericString)
            .filter(line -> line.contains(type.getName() + "."))
            .forEach(lines::add);
        for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
            lines.add(type.getName() + "." + ((Enum<?>)constant).name() + " = " + ((Enum<?>)constant).ordinal());
        }
    }

    private static SortedSet<String> currentInterface() throws Exception {
        SortedSet<String> lines = new TreeSet<>();
        Path path = Path.of(Crout.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (JarFile jar = new JarFile(path.toFile())) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().matches("crout/[\\w/$]+\\.class")) {
                    Class<?> type = Class.forName(entry.getName().replace(".class", "").replace('/', '.'));
                    if (Modifier.isPublic(type.getModifiers())) {
                        describe(type, lines);
                    }
                }
            }
        }
        return lines;
    }

    public static void main(String[] arguments) throws Exception {
        currentInterface().forEach(System.out::println);
    }

    @Test
    void theReleasedInterfaceRemains() throws Exception {
        Path list = Path.of(System.getProperty("crout.root"), "tests/released/java.txt");
        Set<String> missing = new TreeSet<>(Files.readAllLines(list));
        assertTrue(missing.contains("public static void crout.Crout.trim()"));
        missing.removeAll(currentInterface());
        assertEquals(Set.of(), missing);
    }
}
