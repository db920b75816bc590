"""The experiments of Mayo and Frank (2018), with the published figures beside ours.

The CSV files here hold the figures of their Tables 1 to 12, 14 and 15: Michael Mayo and Eibe Frank,
"Improving Naive Bayes for Regression with Optimised Artificial Surrogate Data", University of Waikato.
"""
