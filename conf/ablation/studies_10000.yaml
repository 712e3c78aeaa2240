# @package _global_
max_reports: 10000
