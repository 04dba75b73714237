# Writes the CSV files in this folder. Run it from here: Rscript make.R
# R 4.2.2, with dynamicTreeCut 1.63-1, pvclust 2.2-0 and ape 5.7. The quakes data is R's own.
library(ape)
library(dynamicTreeCut)
library(pvclust)

rows_of <- function(name) {
  as.matrix(read.csv(paste0("../reference/data/", name, ".csv"), row.names = 1))
}
save_as <- function(table, name) write.csv(table, name, row.names = FALSE, quote = FALSE)

# A column of labels, named LINKAGE_SIZE_DEPTH, for each dynamic cut of the standardised rows.
some <- head(quakes, 500)
distances <- dist(scale(some))
for (linkage in c("average", "complete", "single")) for (size in c(6, 20)) for (depth in 0:4) {
  some[[paste(linkage, size, depth, sep = "_")]] <- cutreeDynamic(
    hclust(distances, linkage), distM = as.matrix(distances),
    minClusterSize = size, deepSplit = depth, verbose = 0
  )
}
save_as(some, "quakes.csv")

# pvclust clusters the columns of what it is given. The votes have missing cells.
support <- function(name, rows, measure) {
  found <- pvclust(t(rows), method.dist = measure, nboot = 2000, iseed = 1, quiet = TRUE)
  values <- found$edges[, c("bp", "au", "se.bp", "se.au")]
  data.frame(case = name, height = signif(found$hclust$height, 9), round(values, 4))
}
save_as(rbind(
  support("cars", t(rows_of("mtcars")), "correlation"),
  support("votes", head(rows_of("votes_repub")[-c(2, 11), ], 25), "euclidean")
), "pvclust.csv")

# ape counts splits without a root. With an outgroup, those are the branches.
distances <- dist(scale(rows_of("USArrests")))
trees <- list(hclust(distances, "average"), hclust(distances, "complete"))
with_outgroup <- function(tree) {
  inner <- sub(";", "", write.tree(as.phylo(tree)))
  unroot(read.tree(text = paste0("(", inner, ":1,outgroup:1);")))
}
# Baker's gamma ranks each pair by the most clusters that leave it together.
most_clusters <- function(tree) {
  cuts <- cutree(tree, k = 1:50)
  combn(50, 2, function(pair) sum(cuts[pair[1], ] == cuts[pair[2], ]))
}
save_as(data.frame(
  cophenetic = cor(cophenetic(trees[[1]]), cophenetic(trees[[2]])),
  bakers_gamma = cor(most_clusters(trees[[1]]), most_clusters(trees[[2]]), method = "spearman"),
  robinson_foulds = c(dist.topo(with_outgroup(trees[[1]]), with_outgroup(trees[[2]])))
), "comparison.csv")
write.tree(as.phylo(trees[[2]]), "complete.nwk")
