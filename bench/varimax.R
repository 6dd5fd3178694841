# Times varimax on raw float64 loadings, k × d: with its default tolerance, and repeated until the loadings are still.
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[2:3])
loadings <- matrix(readBin(arguments[1], "double", sizes[1] * sizes[2]), sizes[2])

milliseconds <- function(call) 1000 * system.time(call)[["elapsed"]]
invisible(varimax(loadings[, 1:2]))
quick <- milliseconds(rough <- unclass(varimax(loadings)$loadings))
converged <- milliseconds(repeat {
  turned <- unclass(varimax(loadings, eps = 1e-15)$loadings)
  if (max(abs(turned - loadings)) < 1e-10 * max(abs(loadings))) break
  loadings <- turned
})
cat(quick, max(abs(rough - turned)) / max(abs(turned)), converged)
