package crout;

import java.util.Objects;

/** Where the entries of a matrix lie in its storage, counted in entries. */
final class Layout {
    private static final int VIEW_CONJUGATED = 2;

    final int rows, columns, count;
    final long rowStride, columnStride, batchStride, offset;
    final boolean conjugated;

    private Layout(int rows, int columns, int count, long rowStride, long columnStride, long batchStride, long offset,
                   boolean conjugated) {
        if (rows < 0 || columns < 0 || count < 0) {
            throw new IllegalArgumentException(
                String.format("sizes can't be negative: %d x %d, with a count of %d", rows, columns, count));
        }
        this.rows = rows;
        this.columns = columns;
        this.count = count;
        this.rowStride = rowStride;
        this.columnStride = columnStride;
        this.batchStride = batchStride;
        this.offset = offset;
        this.conjugated = conjugated;
    }

    static Layout byRows(int rows, int columns, int count) {
        return new Layout(rows, columns, count, columns, 1, (long)rows * columns, 0, false);
    }

    static Layout byColumns(int rows, int columns, int leadingDimension, int count, long batchStride) {
        if (leadingDimension < rows || batchStride < 0) {
            throw new IllegalArgumentException(
                String.format("the leading dimension is %d and the stride %d, but they must be at least %d and 0",
                              leadingDimension, batchStride, rows));
        }
        return new Layout(rows, columns, count, 1, leadingDimension, batchStride, 0, false);
    }

    Layout block(int row, int column, int blockRows, int blockColumns) {
        Objects.checkFromIndexSize(row, blockRows, rows);
        Objects.checkFromIndexSize(column, blockColumns, columns);
        long first = offset + row * rowStride + column * columnStride;
        return new Layout(blockRows, blockColumns, count, rowStride, columnStride, batchStride, first, conjugated);
    }

    Layout members(int first, int members) {
        Objects.checkFromIndexSize(first, members, count);
        return startingAt(offset + first * batchStride, members);
    }

    Layout batch(int members) {
        return startingAt(offset, members);
    }

    private Layout startingAt(long first, int members) {
        return new Layout(rows, columns, members, rowStride, columnStride, batchStride, first, conjugated);
    }

    Layout transposed() {
        return new Layout(columns, rows, count, columnStride, rowStride, batchStride, offset, conjugated);
    }

    Layout conjugate() {
        return new Layout(rows, columns, count, rowStride, columnStride, batchStride, offset, !conjugated);
    }

    boolean isEmpty() {
        return rows == 0 || columns == 0 || count == 0;
    }

    /** Returns how many entries the storage must have, or Long.MAX_VALUE if that overflows. */
    long extent() {
        if (isEmpty()) {
            return 0;
        }
        try {
            long ofFirst = offset + (rows - 1) * rowStride + (columns - 1) * columnStride + 1;
            return Math.addExact(ofFirst, Math.multiplyExact(count - 1L, batchStride));
        } catch (ArithmeticException overflow) {
            return Long.MAX_VALUE;
        }
    }

    int viewFlags() {
        return conjugated ? VIEW_CONJUGATED : 0;
    }
}
