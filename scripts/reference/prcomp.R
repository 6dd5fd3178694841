# Prints the standard deviations of prcomp(x, scale. = TRUE) for a CSV file whose last column is a label.
table <- read.csv(commandArgs(trailingOnly = TRUE)[1])
cat(sprintf("%.17g", prcomp(table[, -ncol(table)], scale. = TRUE)$sdev), sep = "\n")
