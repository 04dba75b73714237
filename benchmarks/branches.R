# Times cutreeDynamic or pvclust from inside R, as cluster.R does for the cluster package.
# Usage: Rscript branches.R FUNCTION ROWS COLUMNS [RESAMPLES]
# Reads doubles from the file "rows". Writes the seconds and the answer to "reply".
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- as.integer(arguments[-1])
rows <- matrix(readBin("rows", "double", prod(numbers[1:2])), nrow = numbers[1], byrow = TRUE)

if (arguments[1] == "cutreeDynamic") {
  library(dynamicTreeCut)
  distances <- 1 - cor(t(rows))
  tree <- hclust(as.dist(distances), "average")
  run <- function() cutreeDynamic(tree, distM = distances, deepSplit = 2, verbose = 0)
  for (warm_up in 1:2) run()
} else {
  library(pvclust)
  run <- function() pvclust(t(rows), nboot = numbers[3], iseed = 1, quiet = TRUE)$edges$bp
}

start <- Sys.time()
answer <- run()
writeBin(c(as.numeric(Sys.time() - start, units = "secs"), answer), "reply")
