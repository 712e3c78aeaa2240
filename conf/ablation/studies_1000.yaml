# @package _global_
max_reports: 1000
