"""What all ranking methods share: the network, the subject, and the `Method` interface."""
