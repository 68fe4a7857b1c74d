"""`serac verify`: runs queries with Serac off and on."""
