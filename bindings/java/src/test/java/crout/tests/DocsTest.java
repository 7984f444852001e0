package crout.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import crout.Crout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each example of the manual in a JVM of its own. A comment after a println is what it must print. */
class DocsTest {
    static Stream<String> examples() throws IOException {
        Path root = Path.of(System.getProperty("crout.root"));
        String pages = Files.readString(root.resolve("README.md")) + Files.readString(root.resolve("docs/java.md")) +
                       Files.readString(root.resolve("docs/porting.md"));
        return Pattern.compile("```java\n(.*?)```", Pattern.DOTALL).matcher(pages).results().map(m -> m.group(1));
    }

    @ParameterizedTest(name = "example {index}")
    @MethodSource("examples")
    void printsWhatItSays(String example, @TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Example.java"),
                                        "import crout.*; import java.nio.*; import java.util.*; class Example {"
                                            + "public static void main(String[] arguments) {" + example + "}}");
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Path jar = Path.of(Crout.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Process process = new ProcessBuilder(java.toString(), "-cp", jar.toString(), source.toString())
                              .redirectError(ProcessBuilder.Redirect.INHERIT)
                              .start();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        Stream<String> comments = Pattern.compile("println.*// (.*)").matcher(example).results().map(m -> m.group(1));
        assertEquals(comments.collect(Collectors.joining("\n", "", "\n")), printed);
        assertEquals(0, process.waitFor());
    }
}
