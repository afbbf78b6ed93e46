def report_files(results):
    return []
