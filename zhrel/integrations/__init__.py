"""zhrel as a step in other libraries' pipelines. Each module needs the extra of its name."""
