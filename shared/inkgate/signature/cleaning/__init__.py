"""From a grey page to the ink of one signature, a step a file. search.py runs them."""
