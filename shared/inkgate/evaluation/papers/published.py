"""The figures that the papers print, in per cent."""

# Alonso-Fernandez et al., Table 1, on MCYT: low, medium and high variability, then overall.
VARIABILITY_GROUPS = {
    ("skilled", 5, "EER"): (24.13, 24.8, 22.4, 23.78),
    ("skilled", 5, "FRR at FAR=10%"): (43.2, 46, 35.2, 41.47),
    ("skilled", 5, "FAR at FRR=10%"): (40, 42, 39.33, 40.4),
    ("skilled", 10, "EER"): (22.67, 20, 22.67, 22.13),
    ("skilled", 10, "FRR at FAR=10%"): (32.8, 34.4, 47.6, 38.13),
    ("skilled", 10, "FAR at FRR=10%"): (40.27, 35.6, 40, 38.4),
    ("random", 5, "EER"): (10.01, 10.2, 9.34, 9.79),
    ("random", 5, "FRR at FAR=10%"): (13.2, 14.8, 13.2, 13.73),
    ("random", 5, "FAR at FRR=10%"): (15.24, 16.77, 14.4, 15.41),
    ("random", 10, "EER"): (6.69, 5.85, 8.92, 7.26),
    ("random", 10, "FRR at FAR=10%"): (6.4, 4.8, 7.6, 6.27),
    ("random", 10, "FAR at FRR=10%"): (12.89, 7.47, 10.68, 10.32),
}

# Johnson and Guest, on GPDS-960, by grid pattern. Table 2, after the ungridded baseline.
PERSON_WEIGHTS = {
    0: 23.1,
    1: 18.80,
    2: 18.70,
    3: 14.90,
    4: 13.70,
    5: 17.71,
    6: 17.59,
    7: 19.13,
    8: 19.54,
    9: 20.14,
    10: 21.86,
    11: 19.00,
    12: 19.98,
    13: 20.66,
    14: 19.70,
}
# Table 3.
GENERIC_WEIGHTS = {1: 18.80, 2: 18.70, 3: 16.10, 4: 14.41, 5: 28.23, 6: 28.60}
# Table 4: one to four references.
FEWER_REFERENCES = {
    1: (20.70, 20.70, 20.70, 20.70),
    2: (18.99, 18.48, 18.48, 18.48),
    3: (23.20, 22.95, 19.38, 19.37),
    4: (23.09, 22.83, 20.20, 19.86),
    5: (29.21, 33.44, 34.30, 39.22),
    6: (23.78, 25.40, 28.03, 30.45),
}
