"""`serac verify`: runs queries, writes and scripts with Serac off and on."""
