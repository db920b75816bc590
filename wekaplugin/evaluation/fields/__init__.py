"""The measures of fields that WEKA does not know: times to an event, and claims."""
