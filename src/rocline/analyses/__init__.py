"""What users call: a module or folder for each analysis. They are thin over the layers below."""
