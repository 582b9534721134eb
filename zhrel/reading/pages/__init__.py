"""Printed pages, from a PDF or from OCR, as text and tables in reading order."""
