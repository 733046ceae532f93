"""The papers behind the analyses of follow-up."""

BLANCHE = (
    "Blanche P, Dartigues JF, Jacqmin-Gadda H (2013). Estimating and comparing time-dependent "
    "areas under receiver operating characteristic curves for censored event times with competing "
    "risks. Stat Med 32:5381-5397."
)
HARRELL = (
    "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating the yield of medical "
    "tests. JAMA 247:2543-2546."
)
THERNEAU = "Therneau T, Atkinson E (2023). Concordance. Vignette of the R package survival, 3.5-3."
UNO_2007 = (
    "Uno H, Cai T, Tian L, Wei LJ (2007). Evaluating prediction rules for t-year survivors with "
    "censored regression models. J Am Stat Assoc 102:527-537."
)
UNO_2011 = (
    "Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ (2011). On the C-statistics for evaluating "
    "overall adequacy of risk prediction procedures with censored survival data. Stat Med "
    "30:1105-1117."
)
