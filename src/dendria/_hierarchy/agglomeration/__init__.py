"""The two loops that merge clusters, and the stores of clusters that they run on."""
