def second_opinion(trial, verdict, watch):
    return verdict
