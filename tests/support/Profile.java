import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

/** Prints each way in which an ontology falls outside OWL 2 DL. */
public class Profile {
    public static void main(String[] files) throws Exception {
        var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(files[0]));
        new OWL2DLProfile().checkOntology(ontology).getViolations().forEach(System.out::println);
    }
}
