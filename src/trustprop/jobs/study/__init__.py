"""Jobs for researchers."""
