"""The full references that methods cite."""

AGRESTI_MIN = (
    "Agresti A, Min Y (2005). Simple improved confidence intervals for comparing matched "
    "proportions. Stat Med 24:729-740."
)
BENJAMINI = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 57:289-300."
)
BRUNNER = (
    "Brunner E, Dette H, Munk A (1997). Box-type approximations in nonparametric factorial "
    "designs. J Am Stat Assoc 92:1494-1502."
)
BUDERER = (
    "Buderer NMF (1996). Statistical methodology: I. Incorporating the prevalence of disease into "
    "the sample size calculation for sensitivity and specificity. Acad Emerg Med 3:895-900."
)
CAMPBELL = (
    "Campbell G (1994). Advances in statistical methodology for the evaluation of diagnostic and "
    "laboratory tests. Stat Med 13:499-508."
)
COCHRAN = (
    "Cochran WG (1954). The combination of estimates from different experiments. Biometrics "
    "10:101-129."
)
DELONG = (
    "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
    "44:837-845."
)
DORFMAN = (
    "Dorfman DD, Alf E (1969). Maximum-likelihood estimation of parameters of signal-detection "
    "theory and determination of confidence intervals: rating-method data. J Math Psychol "
    "6:487-496."
)
EFRON_1983 = (
    "Efron B (1983). Estimating the error rate of a prediction rule: improvement on "
    "cross-validation. J Am Stat Assoc 78:316-331."
)
EFRON_1987 = "Efron B (1987). Better bootstrap confidence intervals. J Am Stat Assoc 82:171-185."
EFRON_TIBSHIRANI = (
    "Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. New York: Chapman & Hall."
)
HAMPEL = (
    "Hampel FR (1974). The influence curve and its role in robust estimation. J Am Stat Assoc "
    "69:383-393."
)
HOLM = (
    "Holm S (1979). A simple sequentially rejective multiple test procedure. Scand J Stat 6:65-70."
)
HOTELLING = "Hotelling H (1931). The generalization of Student's ratio. Ann Math Stat 2:360-378."
KISH = "Kish L (1965). Survey Sampling. New York: Wiley."
KOOPMAN = (
    "Koopman PAR (1984). Confidence intervals for the ratio of two binomial proportions. "
    "Biometrics 40:513-517."
)
LAM = (
    "Lam KFY, Gopal V, Qian J (2023). Confidence intervals for the F1 score: a comparison of four "
    "methods. arXiv:2309.14621."
)
MANN_WHITNEY = (
    "Mann HB, Whitney DR (1947). On a test of whether one of two random variables is "
    "stochastically larger than the other. Ann Math Stat 18:50-60."
)
MCNEMAR = (
    "McNemar Q (1947). Note on the sampling error of the difference between correlated "
    "proportions or percentages. Psychometrika 12:153-157."
)
METZ = (
    "Metz CE, Herman BA, Shen JH (1998). Maximum likelihood estimation of receiver operating "
    "characteristic (ROC) curves from continuously-distributed data. Stat Med 17:1033-1053."
)
MILLER = (
    "Miller R, Siegmund D (1982). Maximally selected chi square statistics. Biometrics "
    "38:1011-1016."
)
NEWCOMBE_1998 = (
    "Newcombe RG (1998). Interval estimation for the difference between independent proportions: "
    "comparison of eleven methods. Stat Med 17:873-890."
)
NEWCOMBE_2006 = (
    "Newcombe RG (2006). Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Stat Med 25:559-573."
)
OBUCHOWSKI_1997 = (
    "Obuchowski NA (1997). Nonparametric analysis of clustered ROC curve data. Biometrics "
    "53:567-578."
)
OBUCHOWSKI_2004 = (
    "Obuchowski NA, Lieber ML, Wians FH (2004). ROC curves in Clinical Chemistry: uses, misuses, "
    "and possible solutions. Clin Chem 50:1118-1125."
)
PEPE = (
    "Pepe MS (2003). The Statistical Evaluation of Medical Tests for Classification and "
    "Prediction. Oxford: Oxford University Press."
)
SATTERTHWAITE = (
    "Satterthwaite FE (1946). An approximate distribution of estimates of variance components. "
    "Biometrics Bull 2:110-114."
)
SKOVGAARD = (
    "Skovgaard IM (1987). Saddlepoint expansions for conditional distributions. J Appl Probab "
    "24:875-887."
)
TANGO = (
    "Tango T (1998). Equivalence test and confidence interval for the difference in proportions "
    "for the paired-sample design. Stat Med 17:891-908."
)
VENKATRAMAN = (
    "Venkatraman ES, Begg CB (1996). A distribution-free procedure for comparing receiver "
    "operating characteristic curves from a paired experiment. Biometrika 83:835-848."
)
WALLACE = (
    "Wallace DL (1959). Bounds on normal approximations to Student's and the chi-square "
    "distributions. Ann Math Stat 30:1121-1130."
)
WELCH = (
    "Welch BL (1951). On the comparison of several mean values: an alternative approach. "
    "Biometrika 38:330-336."
)
WILKS = (
    "Wilks SS (1941). Determination of sample sizes for setting tolerance limits. Ann Math Stat "
    "12:91-96."
)
WILSON = (
    "Wilson EB (1927). Probable inference, the law of succession, and statistical inference. "
    "J Am Stat Assoc 22:209-212."
)
ZOU_DONNER = (
    "Zou GY, Donner A (2008). Construction of confidence limits about effect measures: a general "
    "approach. Stat Med 27:1693-1702."
)
