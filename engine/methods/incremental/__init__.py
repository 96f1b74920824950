"""The MSE-weight methods of Guan, Qi and Bao."""
