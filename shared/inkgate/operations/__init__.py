"""What operators and hosts can do. The console, the API and the command line all call these."""
