# Usage: validation.R auc|bootstrap|concordance FILE
# Prints the seconds from opening the file to the answer, and the answer. Starting R and loading its
# packages are left out, and the file is read with data.table, the fastest reader that R has.
suppressMessages({library(data.table); library(pROC); library(survival)})
arguments <- commandArgs(TRUE)
started <- Sys.time()
cohort <- fread(arguments[2], showProgress = FALSE)
curve <- function() roc(cohort$event, cohort$score, levels = 0:1, direction = "<")
answer <- switch(arguments[1],
  auc = ci.auc(curve())[1],
  bootstrap = ci.auc(curve(), method = "bootstrap", boot.n = 2000, progress = "none")[1],
  concordance = coef(concordance(Surv(days, event) ~ score, cohort, reverse = TRUE)))
cat(as.numeric(Sys.time() - started, units = "secs"), sprintf("%.12f", answer))
