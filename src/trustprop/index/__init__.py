"""Text as words, topic labels, the thread index, and Labeled LDA."""
