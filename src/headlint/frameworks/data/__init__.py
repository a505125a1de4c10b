"""Where labels come from: literals, NumPy, pandas and scikit-learn."""
