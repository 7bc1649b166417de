package dev.sarissa.types;

import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;

/** Finds the name that a user probably meant. */
public final class NearNames {
    private static final int NAME_LENGTH_MAX = 256;

    private NearNames() {}

    /** A sentence to append to an error, such as {@code " Did you mean 'x'?"}; empty if no known name is near. */
    public static String suggest(String name, Collection<String> known) {
        if (name.length() > NAME_LENGTH_MAX) {
            return "";
        }
        String wanted = name.toLowerCase(Locale.ROOT);
        String suggestion = "";
        int distanceToBeat = Math.min(wanted.length(), Math.max(2, wanted.length() / 3 + 1));
        for (String candidate : known) {
            if (Math.abs(candidate.length() - name.length()) < distanceToBeat) {
                int distance = distance(wanted, candidate.toLowerCase(Locale.ROOT));
                if (distance < distanceToBeat) {
                    distanceToBeat = distance;
                    suggestion = " Did you mean '" + candidate + "'?";
                }
            }
        }
        return suggestion;
    }

    /** The fewest insertions, deletions, replacements and swaps of neighbours that turn one text into the other. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        Arrays.setAll(cost[0], j -> j);
        for (int i = 1; i <= a.length(); i++) {
            cost[i][0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
