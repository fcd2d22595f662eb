"""Every rule of the product, a file to a policy.

Frozen values and the time go in; new state and a finding come out. Handlers and operations load,
call and save, and the lab calls the same functions. No SQL, Redis or engine is imported here.
"""
