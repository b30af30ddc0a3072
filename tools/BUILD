exports_files(["run_python.sh"])
