# Makes counts.csv and distances.csv. Run it in this folder; they come from vegan 2.6-4.
library(vegan)
set.seed(1)
counts <- matrix(rnbinom(12 * 9, size = 0.6, mu = rep(3^(0:8) / 9, each = 12)), 12)
counts[, 1] <- 0
write.csv(counts, "counts.csv", row.names = FALSE)
write.csv(data.frame(
  hellinger = c(vegdist(counts, "hellinger")),
  chi_square = c(vegdist(counts, "chisq")),
  aitchison = c(vegdist(counts, "aitchison", pseudocount = 0.5))
), "distances.csv", row.names = FALSE)
