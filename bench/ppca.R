# Times pcaMethods' ppca on raw float64 rows with NaN for a missing cell, and overwrites the file with the completed rows.
suppressMessages(library(pcaMethods))
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[2:4])
x <- matrix(readBin(arguments[1], "double", sizes[1] * sizes[2]), sizes[1], byrow = TRUE)
x[is.nan(x)] <- NA

# As in timing.ts: a long call runs once, and any other is the median after a warm-up. Each run has its own random start.
run <- function(seed) {
  start <- Sys.time()
  model <<- pca(x, method = "ppca", nPcs = sizes[3], scale = arguments[5], seed = seed)
  1000 * as.numeric(Sys.time() - start, units = "secs")
}
first <- run(1)
cat(if (first > 2500) first else median(sapply(2:6, run)))
writeBin(c(t(completeObs(model))), arguments[1])
