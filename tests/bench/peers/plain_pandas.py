"""Reads a list with pandas, scores it with numpy and writes it to standard output. It checks
nothing, and a row with a blank gets no result."""
import sys

import numpy
import pandas

RACES = {"black": 0.3944778, "hispanic": -0.7434744, "asian": -0.466585, "white": 0.0}

rows = pandas.read_csv(sys.argv[1], dtype={"subject": str})
logit = (
    -4.532506
    + 0.0778868 * (rows.age - 62)
    + rows.race.map(RACES)
    - 0.0812744 * (rows.education - 4)
    - 0.0274194 * (rows.bmi - 27)
    + 0.3553063 * rows.copd
    + 0.4589971 * rows.prior_cancer
    + 0.587185 * (rows.lung_cancer_relatives >= 1)
    + 0.2597431 * (rows.smoking_status == "current")
    - 1.822606 * (10 / rows.cigarettes_per_day - 0.4021541613)
    + 0.0317321 * (rows.years_smoked - 27)
    - 0.0308572 * (rows.years_quit - 10)
)
rows["probability"] = 1 / (1 + numpy.exp(-logit))
rows["band"] = numpy.where(rows.probability < 0.0151, "below-threshold", "above-threshold")
rows[["subject", "probability", "band"]].to_csv(sys.stdout.buffer, index=False)
