"""Words, stems and index terms. Dates, numbers and sentences are in `connectors.text`."""
