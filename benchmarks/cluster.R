# Times daisy or diana from inside R, so that starting R and passing the data do not count.
# Usage: Rscript cluster.R FUNCTION ROWS COLUMNS [KIND...]
# Reads doubles from the file "rows". Writes the seconds, the peak bytes and the answer to "reply".
library(cluster)

arguments <- commandArgs(trailingOnly = TRUE)
shape <- as.integer(arguments[2:3])
kinds <- arguments[-(1:3)]
rows <- matrix(readBin("rows", "double", prod(shape)), nrow = shape[1], byrow = TRUE)
rows[is.nan(rows)] <- NA

if (arguments[1] == "daisy") {
  frame <- as.data.frame(rows)
  for (j in which(kinds %in% c("nominal", "ordinal"))) {
    frame[[j]] <- factor(frame[[j]], ordered = kinds[j] == "ordinal")
  }
  types <- list(
    symm = which(kinds == "symmetric_binary"),
    asymm = which(kinds == "asymmetric_binary")
  )
  run <- function() daisy(frame, metric = "gower", type = types)
  flatten <- as.vector
} else {
  run <- function() diana(rows, keep.diss = FALSE, keep.data = FALSE)
  flatten <- function(tree) c(tree$merge, sort(tree$height))
}

vector_bytes <- function(usage, column) 8 * usage["Vcells", column]
before <- vector_bytes(gc(reset = TRUE), "used")
start <- Sys.time()
answer <- run()
seconds <- as.numeric(Sys.time() - start, units = "secs")
peak <- vector_bytes(gc(), "max used") - before
writeBin(c(seconds, peak, flatten(answer)), "reply")
