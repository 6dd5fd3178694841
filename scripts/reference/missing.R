# For a CSV file of numbers and NA, prints the standard deviations of prcomp on its complete cases; or, given a count of
# components and a scaling, the table as pcaMethods' ppca completes it, row by row.
arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(arguments[1], header = FALSE))
if (length(arguments) == 1) {
  values <- prcomp(na.omit(x))$sdev
} else {
  suppressMessages(library(pcaMethods))
  # pca refuses an empty row, which gets the columns' means instead.
  used <- rowSums(!is.na(x)) > 0
  model <- pca(x[used, ], method = "ppca", nPcs = as.integer(arguments[2]), scale = arguments[3], seed = 1)
  x[used, ] <- completeObs(model)
  x[!used, ] <- rep(center(model), each = sum(!used))
  values <- t(x)
}
cat(sprintf("%.17g", values), sep = "\n")
