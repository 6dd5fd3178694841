# For a CSV file, a count of components and whether to scale: prints R's rotations and FactoMineR's variables as JSON.
suppressMessages(library(FactoMineR))
arguments <- commandArgs(trailingOnly = TRUE)
x <- read.csv(arguments[1])
x <- x[, -ncol(x)]
k <- as.integer(arguments[2])
scaled <- as.logical(arguments[3])
# Kaiser's normalization would divide a constant column by 0.
varying <- apply(x, 2, sd) > 0

pca <- prcomp(x[, varying], scale. = scaled)
unrotated <- pca$rotation[, 1:k] %*% diag(pca$sdev[1:k])
padded <- function(loadings) {
  all <- matrix(0, ncol(x), k)
  all[varying, ] <- loadings
  all
}

# varimax stops after 1,000 steps, or when a step gains little, so it is called until the loadings are still.
converged <- function(loadings, normalize) {
  for (call in 1:100000) {
    turned <- unclass(varimax(loadings, normalize = normalize, eps = 1e-15)$loadings)
    if (max(abs(turned - loadings)) < 1e-13 * max(abs(loadings))) return(turned)
    loadings <- turned
  }
  stop("varimax did not converge")
}
normalized <- converged(unrotated, TRUE)
oblique <- promax(normalized)

variables <- PCA(x[, varying], scale.unit = scaled, ncp = k, graph = FALSE)$var
cat(jsonlite::toJSON(digits = NA, list(
  varimax = padded(normalized),
  rawVarimax = converged(padded(unrotated), FALSE),
  promax = padded(unclass(oblique$loadings)),
  promaxCorrelation = solve(crossprod(oblique$rotmat)),
  coord = padded(variables$coord),
  cor = padded(variables$cor),
  cos2 = padded(variables$cos2),
  contrib = padded(variables$contrib)
)))
