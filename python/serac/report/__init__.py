"""`serac report`: what an event log says of Serac."""
