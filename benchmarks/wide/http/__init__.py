"""Every API call and console page, through HTTP: python -m benchmarks.wide.http"""
