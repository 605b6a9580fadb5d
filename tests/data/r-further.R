# Writes R's results beside each formula of r-further.tsv. To add a case, add its formula and run: Rscript r-further.R
d <- read.csv("r-table.csv")
d$cs <- factor(d$cs, c("apple", "Banana", "cherry"))  # Whatever the locale.
new <- transform(d[c(2, 3, 4), ], x = x + 0.25, z = z + 0.5)
joined <- function(values) paste(sprintf("%.8g", values), collapse = ",")
results <- function(formula) {
  m <- lm(as.formula(formula), d)
  s <- summary(m)
  figures <- list(deviance(m), coef(m), c(s$r.squared, s$fstatistic[1]), predict(m, new))
  paste(c(formula, nobs(m), m$rank, sapply(figures, joined)), collapse = "\t")
}
formulas <- sub("\t.*", "", readLines("r-further.tsv")[-1])
writeLines(c("formula\tn\trank\trss\tcoefficients\tr2_and_f\tpredictions", sapply(formulas, results)), "r-further.tsv")
