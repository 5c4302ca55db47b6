# The peers of time_omics.c, with its arguments and its output. `files MATRIX SAMPLES OUT` is the
# peer of `oncorisk combat`.
words <- commandArgs(TRUE)
invisible(loadNamespace(if (words[1] == "pca") "FactoMineR" else "sva"))
combat <- function(x, batch) {
  capture.output(adjusted <- suppressMessages(sva::ComBat(x, batch)))
  adjusted
}
if (words[1] != "files") {
  size <- as.integer(words[3:4])
  x <- matrix(readBin(words[2], "double", prod(size)), size[1])
  if (words[1] == "combat") x <- t(x)
}
time <- system.time(result <- switch(words[1],
  pca = FactoMineR::PCA(x, ncp = 30, graph = FALSE)$eig[30, 1],
  combat = combat(x, (seq_len(ncol(x)) - 1) %% 8)[length(x)],
  files = {
    x <- as.matrix(read.csv(words[2], row.names = 1))
    write.csv(round(combat(x, read.csv(words[3])$batch), 6), words[4])
    0
  }
))
cat(time[["elapsed"]], format(result, digits = 17), "\n")
