# Usage: fits.R logistic|multinomial|cox FILE
# Prints the seconds of the fit with its covariance, its last coefficient, and the seconds of reading
# the file with data.table. Starting R and loading its packages are left out.
suppressMessages({library(data.table); library(nnet); library(survival)})
arguments <- commandArgs(TRUE)
reading <- system.time(cohort <- fread(arguments[2], showProgress = FALSE))
fitting <- system.time({
  fit <- switch(arguments[1],
    logistic = glm(y ~ ., binomial, cohort),
    multinomial = multinom(y ~ ., cohort, Hess = TRUE, maxit = 1000, trace = FALSE),
    cox = coxph(Surv(days, y) ~ ., cohort))
  covariance <- vcov(fit)
})
cat(fitting["elapsed"], sprintf("%.12f", tail(c(coef(fit)), 1)), reading["elapsed"])
