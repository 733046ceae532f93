# Records pROC's values for test_proc.py. From the project's root:
#   Rscript tests/inference/proc_values.R > tests/inference/proc_values.csv
suppressMessages(library(pROC))
options(warn = -1)
rows <- read.csv("src/rocline/examples/breast-cancer.csv")
rows$rating <- floor(rows$texture / 4)  # few values, so many ties
rows$shrunk <- -rows$smoothness  # low values mean positive
curve <- function(score, part = TRUE) {
  roc(rows$malignant[part], rows[[score]][part], levels = c("no", "yes"),
      direction = if (score == "shrunk") ">" else "<")
}
record <- function(score, quantity, values) {
  cat(score, ",", quantity, ",", paste(sprintf("%.15g", values), collapse = " "), "\n", sep = "")
}

cat("# pROC ", format(packageVersion("pROC")), "\nscore,quantity,values\n", sep = "")
for (score in c("radius", "concavity", "rating", "shrunk")) {
  whole <- curve(score)
  record(score, "auc", c(ci.auc(whole), var(whole)))
  for (focus in c("specificity", "sensitivity")) {
    record(score, paste("partial", focus), sapply(c(FALSE, TRUE), function(correct) {
      auc(whole, partial.auc = c(1, 0.8), partial.auc.focus = focus, partial.auc.correct = correct)
    }))
  }
  for (rule in c("youden", "closest.topleft")) {
    parts <- c("threshold", "sensitivity", "specificity", "ppv", "npv")
    record(score, rule, unlist(coords(whole, "best", best.method = rule, ret = parts)))
  }
  paired <- roc.test(whole, curve("texture"), method = "delong", paired = TRUE)
  record(score, "paired", c(paired$statistic, paired$p.value, paired$conf.int))
  unpaired <- roc.test(curve(score, 1:250), curve(score, -(1:250)), paired = FALSE)
  record(score, "unpaired", c(unpaired$statistic, unpaired$parameter, unpaired$p.value))
}
