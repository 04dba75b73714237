"""The store for any linkage and measure: rows of the matrix, kept while they are needed."""
