package dev.sarissa;

import java.io.Serializable;

/** A fragment that is written but not yet committed. */
public interface NewFragment extends Serializable {
    /** The rows that it adds. */
    long rows();
}
