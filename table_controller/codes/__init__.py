"""Code tables: which barcode stands for which card."""
