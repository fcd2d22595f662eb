"""What people decide about a visit: reviews, vouches and disputes."""
