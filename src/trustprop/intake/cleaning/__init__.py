"""From records to a numbered dataset, on one machine or on a cluster."""
