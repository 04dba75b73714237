# Times a figure of pheatmap or dendextend from inside R, from finished trees to pixels.
# Usage: Rscript plots.R FIGURE ROWS
# Reads doubles from "rows", and three linkage matrices as text. Writes the seconds to "reply".
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
rows <- matrix(readBin("rows", "double", file.size("rows") / 8), nrow = n, byrow = TRUE)
rownames(rows) <- 1:n

read_tree <- function(name) {
  linkage <- unname(as.matrix(read.table(name)))
  size <- nrow(linkage) + 1
  nodes <- linkage[, 1:2]
  merge <- matrix(as.integer(ifelse(nodes < size, -nodes - 1, nodes - size + 1)), ncol = 2)
  tree <- list(merge = merge, height = linkage[, 3], labels = as.character(1:size))
  tree$order <- order.dendrogram(as.dendrogram(structure(tree, class = "hclust"), check = FALSE))
  structure(tree, class = "hclust")
}
tree <- read_tree("tree")

if (arguments[1] == "heatmap") {
  library(pheatmap)
  columns <- read_tree("column_tree")
  strips <- data.frame(cluster = factor(cutree(tree, 4)), batch = factor(1:n %% 3))
  draw <- function() {
    pheatmap(rows, cluster_rows = tree, cluster_cols = columns, cutree_rows = 4,
             annotation_row = strips, labels_col = columns$labels, show_rownames = n <= 150)
  }
} else {
  suppressMessages({ library(dendextend); library(circlize) })
  both <- dendlist(as.dendrogram(tree), as.dendrogram(read_tree("other_tree")))
  draw <- switch(arguments[1],
    circular = function() circlize_dendrogram(color_branches(both[[1]], k = 4), labels = n <= 300),
    untangle = function() tanglegram(untangle(both, method = "step2side"), faster = TRUE),
    tanglegram = function() tanglegram(both, faster = TRUE)
  )
}

timed <- function() {
  png("figure.png", width = 1000, height = 1000, res = 100)
  start <- Sys.time()
  draw()
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  dev.off()  # after the clock, since dendria's pixels are not compressed either
  seconds
}
seconds <- timed()
writeBin(if (seconds < 1.25) min(timed(), timed()) else seconds, "reply")
