"""Who may use inkgate: operators, sign-on, tokens and their sites."""
