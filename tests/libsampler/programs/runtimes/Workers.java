import java.util.ArrayList;
import java.util.List;

/** Allocates, collects and catches null pointers (by SIGSEGV) in two threads. */
public class Workers {
    static long crunch() {
        List<String> kept = new ArrayList<>();
        long sum = 0;
        for (int i = 0; i < 30_000_000; i++) {
            String text = i % 1_000_000 == 0 ? null : Integer.toHexString(i);
            try {
                sum += text.length();
            } catch (NullPointerException expected) {
                kept.clear();
            }
            if (i % 16 == 0) {
                kept.add(text);
            }
        }
        return sum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread[] threads = new Thread[2];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> System.out.println(crunch()), "cruncher");
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
