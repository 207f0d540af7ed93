"""The camera driver: frames to barcodes, and barcodes in frames to one scan for each card."""
