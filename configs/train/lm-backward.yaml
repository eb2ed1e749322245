# A backward language model: for the shortlists of CGMH and UPSA, and for the first half of sep-B/F and asyn-B/F.
direction: backward
chains: 0.5
