# @package _global_
max_reports: 100
